uniform vec3 eye;
uniform mat3 ray_of_pixel;

// The way to the point of this pixel that lies 1 m deep.
vec3 ray() {
    return ray_of_pixel * vec3(gl_FragCoord.xy - 0.5, 1.0);
}

vec4 here(sampler2D image) {
    return texelFetch(image, ivec2(gl_FragCoord.xy), 0);
}

// Instance, part, and millimetres of depth in two bytes.
vec4 encode_labels(float instance, float part, float depth) {
    float millimetres = floor(1000.0 * depth + 0.5);
    millimetres = millimetres > 65535.0 ? 0.0 : millimetres;
    float high = floor(millimetres / 256.0);
    return vec4(instance, part, millimetres - 256.0 * high, high) / 255.0;
}
