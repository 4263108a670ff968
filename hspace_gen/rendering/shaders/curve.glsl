// A filmic curve (Narkowicz's fit to ACES), then the display's gamma.
vec3 to_display(vec3 light) {
    vec3 x = 0.62 * max(light, 0.0);
    return pow(min(x * (2.51 * x + 0.09) / (x * (2.43 * x + 0.59) + 0.14), 1.0), vec3(1.0 / 2.2));
}

// A frame that is developed later, for motion blur, noise or EXR, stays linear until then.
vec3 to_frame(vec3 light) {
#ifdef LINEAR
    return light;
#else
    return to_display(light);
#endif
}
