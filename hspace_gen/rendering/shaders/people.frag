// Lights everybody's G-buffer. The depth test lets it run only where somebody is.
#include view.glsl
#include light.glsl
#include curve.glsl
uniform sampler2D people_colour;
uniform sampler2D people_normal;
uniform sampler2D people_depth;
uniform sampler2DShadow people_shadow;
uniform mat4 T_people_shadow_world;

out vec4 picture;

const float SELF_SHADE = 0.88;  // a body keeps some of the surrounding light from itself
const float SKIN_ROUGHNESS = 0.55;

void main() {
    vec4 colour = here(people_colour), finish = here(people_normal);
    float skin = floor((255.0 * colour.a + 0.5) / 16.0);
    vec3 way = ray(), point = eye + here(people_depth).r * way, normal = normalize(finish.xyz - 0.5);
    Light light = shade(point, -normalize(way), normal, colour.rgb * colour.rgb, mix(finish.a, SKIN_ROUGHNESS, skin), 0.0, skin);
    vec3 lifted = point + 0.02 * (normal + towards_key(point));
    float reached = unshadowed(scene_shadow, T_scene_shadow_world, lifted) * unshadowed(people_shadow, T_people_shadow_world, lifted);
    picture = vec4(to_frame(SELF_SHADE * light.indirect + reached * light.direct), 1.0);
}
