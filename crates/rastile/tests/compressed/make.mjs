// Writes the files in this folder with the reference encoders, from one bumpy sheet with a texture of two colours.
//
//     npm install @gltf-transform/{core,extensions} draco3dgltf meshoptimizer ktx2-encoder && node make.mjs

import { Document, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS, EXTMeshoptCompression } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { encodeToKTX2 } from "ktx2-encoder";
import { MeshoptEncoder } from "meshoptimizer";
import { writeFileSync } from "node:fs";

const SIDE = 5;
const io = new NodeIO()
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({ "draco3d.encoder": await draco.createEncoderModule(), "meshopt.encoder": MeshoptEncoder });

function sheet() {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const grid = Array.from({ length: SIDE * SIDE }, (_, at) => [at % SIDE, Math.floor(at / SIDE)]);
  const cells = grid.filter((cell) => Math.max(...cell) < SIDE - 1).map(([x, y]) => x + y * SIDE);
  const corners = cells.flatMap((at) => [at, at + 1, at + SIDE + 1, at, at + SIDE + 1, at + SIDE]);
  const colors = Uint8Array.from(grid.flatMap(([x, y]) => [60 * x, 60 * y, 200, 255]));
  const primitive = document
    .createPrimitive()
    .setIndices(accessor("SCALAR", Uint16Array.from(corners)))
    .setAttribute("POSITION", accessor("VEC3", Float32Array.from(grid.flatMap(([x, y]) => [x, y, (x * y) % 2]))))
    .setAttribute("NORMAL", accessor("VEC3", Float32Array.from(grid.flatMap(([x]) => [x % 2 ? 0.6 : -0.6, 0, 0.8]))))
    .setAttribute("COLOR_0", accessor("VEC4", colors).setNormalized(true));
  document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  return document;
}

const extension = (name) => ALL_EXTENSIONS.find((kind) => kind.EXTENSION_NAME == name);
async function write(name, extensionName, options) {
  const document = sheet();
  if (extensionName) document.createExtension(extension(extensionName)).setRequired(true).setEncoderOptions(options);
  await io.write(name, document);
}

await MeshoptEncoder.ready;
await write("plain.glb");
await write("draco.glb", "KHR_draco_mesh_compression", { quantizationBits: { POSITION: 16 }, encodeSpeed: 0, decodeSpeed: 0 });
await write("meshopt.glb", "EXT_meshopt_compression", { method: EXTMeshoptCompression.EncoderMethod.FILTER });

// Opaque red above, and blue that is half clear below.
const texels = Uint8Array.from({ length: 8 * 8 * 4 }, (_, at) => (at < 128 ? [255, 0, 0, 255] : [0, 0, 255, 128])[at % 4]);
const imageDecoder = async () => ({ data: texels, width: 8, height: 8 });
for (const [name, isUASTC] of [["etc1s.ktx2", false], ["uastc.ktx2", true]]) {
  writeFileSync(name, await encodeToKTX2(texels, { isUASTC, needSupercompression: isUASTC, imageDecoder }));
}
