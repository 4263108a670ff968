// A person or the scene, unlit.
#include cutout.glsl
#include gbuffer.glsl
uniform vec3 colour_factor;
uniform float roughness;
uniform float metallic;
uniform vec3 emission;
uniform sampler2D normal_map;
uniform sampler2D roughness_map;
uniform sampler2D emission_map;

in vec3 world_normal;
in vec3 vertex_colour;
flat in float face_tag;

#ifdef NORMAL_MAP
in vec3 world_position;

// Tangents come from how positions and UVs change across the pixel, so they are right in any pose and shape.
vec3 mapped(vec3 normal) {
    vec3 across = cross(dFdy(world_position), normal), down = cross(normal, dFdx(world_position));
    vec2 du = dFdx(texture_uv), dv = dFdy(texture_uv);
    float handedness = sign(dot(across, dFdx(world_position)));
    vec3 tangent = across * du.x + down * dv.x, bitangent = across * du.y + down * dv.y;
    vec3 bump = 2.0 * texture(normal_map, texture_uv).xyz - 1.0;
    vec3 tilt = bump.x * tangent * inversesqrt(dot(tangent, tangent) + 1e-30)
              - bump.y * bitangent * inversesqrt(dot(bitangent, bitangent) + 1e-30);  // glTF's v runs down
    return normalize(handedness * tilt + max(bump.z, 0.05) * normal);
}
#endif

void main() {
    vec4 own = texel();
    vec3 albedo = own.rgb * colour_factor * vertex_colour;
    vec3 normal = world_normal * inversesqrt(dot(world_normal, world_normal) + 1e-20);
#ifdef NORMAL_MAP
    normal = mapped(normal);
#endif
    vec2 finish = vec2(roughness, metallic);
#ifdef ROUGHNESS_MAP
    finish *= texture(roughness_map, texture_uv).gb;
#endif
#ifdef PERSON
    colour_and_tag = vec4(sqrt(albedo), face_tag / 255.0);
#else
    colour_and_tag = vec4(sqrt(albedo), floor(15.0 * finish.y + 0.5) / 255.0);
#ifdef EMISSION
    vec3 light = emission * texture(emission_map, texture_uv).rgb;
    if (dot(light - 0.3 * albedo, vec3(1.0)) > 0.0) colour_and_tag = encode_emission(light + 0.3 * albedo);
#endif
#endif
    normal_and_roughness = vec4(0.5 + (gl_FrontFacing ? 0.5 : -0.5) * normal, finish.x);
    depth = 1.0 / gl_FragCoord.w;
    discard_if_hole(own.a);
}
