// From linear light to the stored picture, with the sensor's noise.
#include curve.glsl
uniform sampler2D source;
uniform float noise;  // its standard deviation where the light is 1
uniform uint seed;

out vec4 picture;

// A permuted congruential hash.
float random(inout uint state) {
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return float(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

void main() {
    vec3 light = texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb;
    uint state = (uint(gl_FragCoord.x) + 8191u * uint(gl_FragCoord.y)) * 2654435761u ^ seed;
    for (int channel = 0; channel < 3; channel++) {
        float normal = 2.0 * (random(state) + random(state) + random(state) - 1.5);
        light[channel] += noise * sqrt(max(light[channel], 0.0) + 0.01) * normal;  // shot noise, and a floor of read noise
    }
    picture = vec4(to_frame(max(light, 0.0)), 1.0);
}
