// Lights one person's layer and lays it into the frame.
#include compose.glsl
uniform sampler2D layer_albedo;
uniform sampler2D layer_geometry;
uniform sampler2DShadow scene_shadow;
uniform mat4 T_scene_shadow_world;
uniform float instance;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 geometry = texelFetch(layer_geometry, pixel, 0);
    float depth = geometry.w;
    float behind = texelFetch(scenery_depth, pixel, 0).r;
    if (depth == 0.0 || (behind > 0.0 && behind < depth)) discard;
    gl_FragDepth = depth / (depth + 10.0);

    vec4 surface = texelFetch(layer_albedo, pixel, 0);
    vec3 point = eye + depth * ray();
    vec3 normal = geometry.xyz * inversesqrt(dot(geometry.xyz, geometry.xyz) + 1e-20);
    vec3 lifted = point + 0.015 * (normal + towards_key);
    float direct = max(dot(normal, towards_key), 0.0) * unshadowed(scene_shadow, T_scene_shadow_world, lifted)
                 * unshadowed(people_shadow, T_people_shadow_world, lifted);
    float sheen = 0.04 * pow(max(dot(normal, normalize(towards_key + normalize(eye - point))), 0.0), 16.0);
    vec3 albedo = surface.rgb * surface.rgb;
    picture = vec4(to_display(albedo * fill_light(point, normal) + (albedo + sheen) * key * direct), 1.0);
    labels = encode_labels(instance, floor(255.0 * surface.a + 0.5), depth);
}
