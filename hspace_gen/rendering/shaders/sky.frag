#include view.glsl
#include gbuffer.glsl
uniform sampler2D sky;

void main() {
    vec3 way = normalize(ray());
    vec2 at = vec2(0.5 - atan(way.y, way.x) / 6.2831853, acos(way.z) / 3.1415927);
    colour_and_tag = encode_emission(textureLod(sky, at, 0.0).rgb);
    normal_and_roughness = vec4(0.5, 0.5, 1.0, 1.0);
    depth = 0.0;
}
