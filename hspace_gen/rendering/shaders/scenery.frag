// Lights the scene's G-buffer with and without the key light, so that people's shadows can be laid on it later.
#include view.glsl
#include light.glsl
#include curve.glsl
uniform sampler2D surface_colour;
uniform sampler2D surface_normal;
uniform sampler2D surface_depth;
uniform vec3 gain;
uniform vec3 shadow_blur;  // the shadow map is read this far to either side
uniform float shadow_lift;
uniform float share;       // of a running mean

layout(location = 0) out vec4 lit;
layout(location = 1) out vec4 shaded;

void main() {
    vec4 colour = here(surface_colour), finish = here(surface_normal);
    float tag = floor(255.0 * colour.a + 0.5), power = floor(tag / 16.0);
    vec3 albedo = colour.rgb * colour.rgb, normal = normalize(finish.xyz - 0.5);
    vec3 way = ray(), point = eye + here(surface_depth).r * way;
    Light light = shade(point, -normalize(way), normal, albedo, finish.a, (tag - 16.0 * power) / 15.0, 0.0);

    vec3 lifted = point + shadow_lift * normal, aside = shadow_blur - dot(shadow_blur, normal) * normal;
    float reached = 0.5 * (unshadowed(scene_shadow, T_scene_shadow_world, lifted + aside)
                         + unshadowed(scene_shadow, T_scene_shadow_world, lifted - aside));
    vec3 rest = power > 0.0 ? gain * albedo * exp2(power - 7.0) : light.indirect;
    lit = vec4(to_frame(rest + (power > 0.0 ? 0.0 : reached) * light.direct), share);
    shaded = vec4(to_frame(rest), share);
}
