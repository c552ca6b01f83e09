layout(binding = 0) uniform sampler2D diffuse_map;
layout(binding = 1) uniform sampler2D specular_map;
layout(binding = 2) uniform sampler2D emissive_map;
layout(binding = 3) uniform sampler2D normal_map;

// The polynomials are least-squares fits to the sRGB curves at their 256 levels.
vec3 decoded(vec3 c) {
#if SRGB_POLYNOMIALS
    return c * (c * (c * 0.34288 + 0.63565) + 0.0252);
#elif SRGB_AFTER_FILTERING
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
#else
    return c;
#endif
}

vec3 encoded(vec3 c) {
#if SRGB_POLYNOMIALS
    c = clamp(c, 0.0, 1.0);
    vec3 half_power = sqrt(c), quarter = sqrt(half_power), eighth = sqrt(quarter);
    return max(0.64647 * half_power + 0.70747 * quarter - 0.33494 * eighth - 0.01904 * c, 0.0);
#else
    return c;
#endif
}

#if LIT
#if SHADOWS > 0
struct Shadow {
    int light, first_face, faces;
    float size;
    bool is_soft, has_position;
};

layout(binding = FIRST_SHADOW_UNIT) uniform sampler2DShadow shadow_maps[SHADOWS];
uniform mat4 shadow_from_world[SHADOW_FACES];
// At unit distance, for a light with a position.
uniform float normal_offsets[SHADOWS];

// Weighs 4 x 4 texels by (1 - f, 1, 1, f) / 3 on each axis, with a bilinear comparison for each 2 x 2 of them.
float soft_comparison(sampler2DShadow map, vec3 at, vec2 size) {
    vec2 texel = at.xy * size - 0.5, whole = floor(texel), f = texel - whole;
    vec2 low_weight = 2.0 - f, high_weight = 1.0 + f;
    vec2 low = (whole - 0.5 + 1.0 / low_weight) / size, high = (whole + 1.5 + f / high_weight) / size;
    vec2 left = vec2(texture(map, vec3(low, at.z)), texture(map, vec3(low.x, high.y, at.z)));
    vec2 right = vec2(texture(map, vec3(high.x, low.y, at.z)), texture(map, vec3(high, at.z)));
    return dot(low_weight.x * left + high_weight.x * right, vec2(low_weight.y, high_weight.y)) / 9.0;
}

// A point light's faces look along +x, -x, +y, -y, +z and -z.
int face_towards(vec3 direction) {
    vec3 size = abs(direction);
    ivec3 faces = ivec3(0, 2, 4) + ivec3(lessThan(direction, vec3(0.0)));
    return size.x >= max(size.y, size.z) ? faces.x : size.y >= size.z ? faces.y : faces.z;
}

float share_lit(const Shadow shadow, sampler2DShadow map, float normal_offset, vec3 surface) {
    vec3 from_light = position - light_positions[shadow.light];
    vec3 lifted = position + surface * (shadow.has_position ? normal_offset * length(from_light) : normal_offset);
    int face = shadow.first_face + (shadow.faces > 1 ? face_towards(from_light) : 0);
    vec4 projected = shadow_from_world[face] * vec4(lifted, 1.0);
    vec3 at = shadow.has_position ? projected.xyz / projected.w : projected.xyz;
    return shadow.is_soft ? soft_comparison(map, at, shadow.size * vec2(shadow.faces, 1)) : texture(map, at);
}
#endif

vec3 lit_color(vec3 albedo) {
    vec3 gloss = SPECULAR, color = EMISSIVE;
#if SPECULAR_MAP
    gloss *= decoded(texture(specular_map, uv).rgb);
#endif
#if EMISSIVE_MAP
    color *= decoded(texture(emissive_map, uv).rgb);
#endif
    float side = bool(TWO_SIDED) && !gl_FrontFacing ? -1.0 : 1.0;
#if FLAT
    vec3 surface = normalize(cross(dFdy(position), dFdx(position)));
#elif NEEDS_SURFACE
    vec3 front = normalize(normal), surface = side * front;
#endif

    Sum sums[SUMS];
#if GOURAUD
    sums = front_sums;
#if TWO_SIDED
    if (!gl_FrontFacing) sums = back_sums;
#endif
#elif NORMAL_MAP
    vec3 along_u = normalize(tangent.xyz - front * dot(front, tangent.xyz));
    mat3 frame = mat3(along_u, cross(front, along_u) * sign(tangent.w), front);
    illuminate(position, side * normalize(frame * (2.0 * texture(normal_map, uv).xyz - 1.0)), sums);
#else
    illuminate(position, surface, sums);
#endif

#define REFLECTED(sum) (albedo * sums[sum].diffuse + gloss * sums[sum].specular)
#define ADD_SHADOWED(i, constant) color += share_lit(constant, shadow_maps[i], normal_offsets[i], surface) * REFLECTED(i + 1);
    EACH_SHADOW(ADD_SHADOWED)
    return color + REFLECTED(0);
}
#endif

#if COLOR
out vec4 result;
#endif

void main() {
    vec4 base = vec4(1.0);
#if DIFFUSE_MAP
    base = texture(diffuse_map, uv);
    base.rgb = decoded(base.rgb);
#endif
#if VERTEX_COLORS
    base *= tint;
#endif
#if HOLES
    if (base.a < CUTOFF) discard;
#endif
#if COLOR
    vec3 color = DIFFUSE * base.rgb;
#if LIT
    color = lit_color(color);
#endif
    result = vec4(encoded(color), bool(BLENDS_ALPHA) ? OPACITY * base.a : OPACITY);
#endif
}
