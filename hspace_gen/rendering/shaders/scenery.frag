// The scene, with and without the key light, so that people's shadows can be laid on it later.
#include material.glsl
#include light.glsl
uniform sampler2DShadow scene_shadow;
uniform mat4 T_scene_shadow_world;
uniform float scene_shadow_texel;

in vec3 world_position;
in vec3 world_normal;
in float view_depth;
layout(location = 0) out vec4 lit;
layout(location = 1) out vec4 shaded;
layout(location = 2) out float depth;

void main() {
    vec3 facet = normalize(cross(dFdx(world_position), dFdy(world_position)));
    facet = faceforward(facet, world_position - eye, facet);
    vec3 albedo = albedo_or_discard();
    // Smooth normals serve only where they are near the facet's; elsewhere they were averaged across a corner.
    vec3 normal = world_normal * inversesqrt(dot(world_normal, world_normal) + 1e-20);
    normal *= sign(dot(normal, facet));
    normal = dot(normal, facet) > 0.93 ? normal : facet;

    vec3 lifted = world_position + 2.0 * scene_shadow_texel * facet;
    float direct = max(dot(normal, towards_key), 0.0) * unshadowed(scene_shadow, T_scene_shadow_world, lifted);
    vec3 fill = albedo * fill_light(world_position, normal);
    lit = vec4(to_display(fill + albedo * key * direct), 1.0);
    shaded = vec4(to_display(fill), 1.0);
    depth = view_depth;
}
