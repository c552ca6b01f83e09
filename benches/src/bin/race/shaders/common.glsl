// What both stages share: the values between them, and the lights. `glsl.rs` defines the names in capitals.

#define TEXTURED (DIFFUSE_MAP || SPECULAR_MAP || EMISSIVE_MAP || NORMAL_MAP)

#if TEXTURED
VARYING vec2 uv;
#endif
#if VERTEX_COLORS
VARYING vec4 tint;
#endif
#if NORMAL_MAP
VARYING vec4 tangent;
#endif

#if LIT
#define NEEDS_SURFACE (!GOURAUD || SHADOWS > 0)
#if NEEDS_SURFACE
VARYING vec3 position;
#if !FLAT
VARYING vec3 normal;
#endif
#endif

// Light that has arrived at a point. Sum 0 is what no shadow can hide, and each shadowing light has one after it.
struct Sum {
    vec3 diffuse;
    vec3 specular;
};
#define SUMS (SHADOWS + 1)

#if GOURAUD
VARYING Sum front_sums[SUMS];
#if TWO_SIDED
VARYING Sum back_sums[SUMS];
#endif
#endif

struct Light {
    int index;
    bool has_position, has_cone;
    vec3 diffuse, specular, ambient, attenuation;
    float cos_outer, penumbra;
};

uniform vec3 eye, backward;
uniform vec3 light_positions[LIGHTS], light_directions[LIGHTS];

void add_light(const Light light, vec3 at, vec3 n, vec3 v, inout vec3 ambient, inout Sum sum) {
    vec3 l = -light_directions[light.index];
    float reach = 1.0;
    if (light.has_position) {
        vec3 to_light = light_positions[light.index] - at;
        float d = length(to_light);
        l = to_light / d;
        reach = 1.0 / dot(light.attenuation, vec3(1.0, d, d * d));
    }
    if (light.has_cone) {
        reach *= clamp((dot(-l, light_directions[light.index]) - light.cos_outer) / light.penumbra, 0.0, 1.0);
    }
    float facing = dot(n, l);
    ambient += reach * light.ambient;
    sum.diffuse += reach * max(facing, 0.0) * light.diffuse;
#if GLOSSY
    // pow is undefined at zero.
    const float LEAST_COSINE = 1e-6;
    float cosine = bool(PHONG) ? dot(v, reflect(-l, n)) : dot(n, normalize(l + v));
    sum.specular += (facing > 0.0 ? reach * pow(max(cosine, LEAST_COSINE), SHININESS) : 0.0) * light.specular;
#endif
}

void illuminate(vec3 at, vec3 n, out Sum sums[SUMS]) {
    vec3 v = bool(PERSPECTIVE) ? normalize(eye - at) : backward, ambient = AMBIENT;
#define CLEAR(shadow, constant) sums[shadow + 1] = sums[0];
#define ADD(sum, constant) add_light(constant, at, n, v, ambient, sums[sum]);
    sums[0] = Sum(vec3(0.0), vec3(0.0));
    EACH_SHADOW(CLEAR)
    EACH_LIGHT(ADD)
    sums[0].diffuse += ambient;
}
#endif
