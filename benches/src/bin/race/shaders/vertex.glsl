// A depth prepass and the pass after it must agree on every bit of a position.
invariant gl_Position;

in vec3 in_position, in_normal;
in vec2 in_uv;
in vec4 in_color, in_tangent;

uniform mat4 clip_from_mesh, world_from_mesh;
uniform mat3 normal_matrix;
uniform float handedness;

void main() {
    gl_Position = clip_from_mesh * vec4(in_position, 1.0);
#if TEXTURED
    uv = in_uv;
#endif
#if VERTEX_COLORS
    tint = in_color;
#endif
#if NORMAL_MAP
    tangent = vec4(normalize(mat3(world_from_mesh) * in_tangent.xyz), in_tangent.w * handedness);
#endif
#if LIT
    vec3 at = (world_from_mesh * vec4(in_position, 1.0)).xyz, n = normalize(normal_matrix * in_normal);
#if NEEDS_SURFACE
    position = at;
#if !FLAT
    normal = n;
#endif
#endif
#if GOURAUD
    illuminate(at, n, front_sums);
#if TWO_SIDED
    illuminate(at, -n, back_sums);
#endif
#endif
#endif
}
