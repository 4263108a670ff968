// The scenery with people's shadows on it, or the sky.
#include compose.glsl
uniform sampler2D scenery_lit;
uniform sampler2D scenery_shaded;
uniform sampler2D contact;   // how much of the sky people hide from the ground, seen from above
uniform vec4 contact_area;   // its corner's x and y, 1 / its side, and the ground's height

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(scenery_depth, pixel, 0).r;
    vec3 way = ray();
    vec3 point = eye + depth * way;
    float lit = depth > 0.0 ? unshadowed(people_shadow, T_people_shadow_world, point) : 1.0;
    vec4 colour = mix(texelFetch(scenery_shaded, pixel, 0), texelFetch(scenery_lit, pixel, 0), lit);
    float hidden = textureLod(contact, (point.xy - contact_area.xy) * contact_area.z, 0.0).r;
    hidden *= depth > 0.0 ? clamp(1.4 - 2.0 * abs(point.z - contact_area.w), 0.0, 1.0) : 0.0;
    vec3 heaven = mix(vec3(0.86, 0.89, 0.92), vec3(0.45, 0.62, 0.88), clamp(1.6 * normalize(way).z, 0.0, 1.0));
    picture = vec4(colour.rgb * (1.0 - hidden) + (1.0 - colour.a) * heaven, 1.0);
    labels = encode_labels(0.0, 0.0, depth);
}
