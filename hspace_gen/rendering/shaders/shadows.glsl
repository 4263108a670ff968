uniform vec3 key_place;  // the way to the sun, or where the lamp hangs

vec3 towards_key(vec3 point) {
#ifdef LAMP
    return normalize(key_place - point);
#else
    return key_place;
#endif
}

// How much of the key light reaches a point, from two by two filtered comparisons.
float unshadowed(sampler2DShadow map, mat4 T_map_world, vec3 point) {
    vec4 clip = T_map_world * vec4(point, 1.0);
    vec3 at = clip.xyz / clip.w * 0.5 + 0.5;
    bool mapped = clip.w > 0.0 && all(lessThan(abs(at.xy - 0.5), vec2(0.5)));
    return mapped ? textureLod(map, vec3(at.xy, min(at.z, 0.999999)), 0.0) : 1.0;
}
