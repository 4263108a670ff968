const int LAMPS = 4;

uniform vec3 eye;
uniform vec3 towards_key;
uniform vec3 key;
uniform vec3 sky;
uniform vec3 ground;
uniform int lamp_count;
uniform vec3 lamps[2 * LAMPS];  // a position, then a colour

// How much of the key light reaches a point, from two by two filtered comparisons.
float unshadowed(sampler2DShadow map, mat4 T_map_world, vec3 point) {
    vec3 at = (T_map_world * vec4(point, 1.0)).xyz * 0.5 + 0.5;
    bool mapped = all(greaterThan(at.xy, vec2(0.0))) && all(lessThan(at.xy, vec2(1.0)));
    return mapped ? textureLod(map, vec3(at.xy, min(at.z, 0.99999)), 0.0) : 1.0;
}

// Everything but the key light. Light from the viewer's side stands in for bounces, which would otherwise leave shade flat.
vec3 fill_light(vec3 point, vec3 normal) {
    float facing = dot(normal, normalize(eye - point));
    vec3 light = mix(ground, sky, 0.5 + 0.5 * normal.z) * (0.7 + 0.35 * facing + 0.15 * dot(normal, towards_key));
    for (int lamp = 0; lamp < lamp_count; lamp++) {
        vec3 way = lamps[2 * lamp] - point;
        light += lamps[2 * lamp + 1] * max(dot(normal, normalize(way)), 0.0) * 4.0 / max(dot(way, way), 0.5);
    }
    return light;
}

// A soft shoulder keeps sunlit white from clipping.
vec3 to_display(vec3 light) {
    return pow(light / sqrt(1.0 + 0.55 * light * light), vec3(1.0 / 2.2));
}
