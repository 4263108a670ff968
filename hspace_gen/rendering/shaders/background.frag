// Lays people's shadows on the scenery.
#include view.glsl
#include shadows.glsl
uniform sampler2D scenery_lit;
uniform sampler2D scenery_shaded;
uniform sampler2D scenery_depth;
uniform sampler2DShadow people_shadow;
uniform mat4 T_people_shadow_world;
uniform sampler2D contact;   // how much light people keep from the ground, seen from above
uniform vec4 contact_area;   // its corner's x and y, 1 / its side, and the ground's height

out vec4 picture;

void main() {
    float depth = here(scenery_depth).r;
    vec3 point = eye + depth * ray();
    float hidden = textureLod(contact, (point.xy - contact_area.xy) * contact_area.z, 0.0).r;
    hidden *= depth > 0.0 ? clamp(1.4 - 2.0 * abs(point.z - contact_area.w), 0.0, 1.0) : 0.0;
#ifdef LINEAR
    hidden *= 2.0 - hidden;
#endif
    vec3 shaded = here(scenery_shaded).rgb;
    float reached = unshadowed(people_shadow, T_people_shadow_world, point);
    picture = vec4(mix(shaded * (1.0 - hidden), here(scenery_lit).rgb - 0.4 * hidden * shaded, reached), 1.0);
}
