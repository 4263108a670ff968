// Lambert and GGX under the key light, and the baked probes for all other light. Exposure is in every light already.
#include shadows.glsl
uniform vec3 key;
uniform vec2 lamp_cone;  // the cosine at its edge, and 1 / the width of its fade
uniform sampler3D probe_means;
uniform sampler3D probe_directions;
uniform vec3 probe_centre;
uniform vec3 probe_inward;   // 1 / (spacing * growth)
uniform vec3 probe_outward;  // growth / count
uniform float probe_lift;
uniform float probe_range;
uniform sampler2DShadow scene_shadow;
uniform mat4 T_scene_shadow_world;

struct Light {
    vec3 indirect;
    vec3 direct;  // before shadows
};

Light shade(vec3 point, vec3 view, vec3 normal, vec3 albedo, float roughness, float metallic, float skin) {
    vec3 cell = 0.5 + probe_outward * asinh((point + probe_lift * normal - probe_centre) * probe_inward);
    vec3 mean = textureLod(probe_means, cell, 0.0).rgb;
    mean *= mean * probe_range;
    vec3 direction = 4.0 * textureLod(probe_directions, cell, 0.0).rgb - 2.0;

    float facing = clamp(dot(normal, view), 0.0, 1.0), grazing = 1.0 - facing;
    vec3 diffuse = albedo * (1.0 - metallic), mirror = mix(vec3(0.04), albedo, metallic);
    vec3 sheen = mirror + max(1.0 - roughness - mirror, 0.0) * 0.5 * grazing * grazing * grazing * grazing;
    Light light;
    light.indirect = mean * (diffuse * (1.0 - sheen) * max(1.0 + dot(direction, normal), 0.1)
                           + sheen * max(1.0 + dot(direction, reflect(-view, normal)), 0.1));

    vec3 way = towards_key(point), strength = key;
#ifdef LAMP
    vec3 offset = key_place - point;
    strength *= smoothstep(0.0, 1.0, (way.z - lamp_cone.x) * lamp_cone.y) / max(dot(offset, offset), 0.5);
#endif
    float cosine = dot(normal, way), lit = max(cosine, 0.0);
    // Under skin, light spreads past the edge of the shade, and red farthest.
    vec3 wrap = skin * vec3(0.3, 0.1, 0.05);
    vec3 scattered = max((cosine + wrap) / (1.0 + wrap), 0.0);
    vec3 middle = normalize(way + view);
    float width = max(roughness * roughness, 0.03), aligned = dot(normal, middle), off = 1.0 - dot(view, middle);
    float spread = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    float highlight = spread * spread * 0.5 / max(mix(2.0 * lit * facing, lit + facing, width), 1e-3);
    light.direct = strength * (0.96 * diffuse * scattered + (mirror + (1.0 - mirror) * off * off * off * off * off) * highlight * lit);
    return light;
}
