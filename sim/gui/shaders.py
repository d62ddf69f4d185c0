"""The shaders. Light is worked out per vertex, since pixels are what costs in software."""

VERTEX = """#version 120
attribute vec3 position, normal;
attribute vec4 color;
uniform mat4 camera, model, sun;
uniform vec4 tint;  // replaces the colour, unless it is clear
uniform vec3 toward_sun;
varying vec4 lit;
varying vec2 place, under_sun;
void main() {
    vec4 world = model * vec4(position, 1.0);
    vec3 n = normalize(mat3(model) * normal);
    float light = 0.66 + 0.14 * n.z + 0.24 * max(dot(n, toward_sun), 0.0) - 0.08 * n.y;
    vec4 paint = tint.a > 0.0 ? tint : color;
    lit = vec4(paint.rgb * light + 0.04 * pow(max(dot(n, toward_sun), 0.0), 6.0), paint.a);
    place = world.xy;
    under_sun = 0.5 + 0.5 * (sun * world).xy;
    gl_Position = camera * world;
}
"""

PLAIN = """#version 120
varying vec4 lit;
void main() { gl_FragColor = lit; }
"""

# A line every half metre, and a haze that hides where the floor ends.
GROUND = """#version 120
uniform vec4 haze;  // its centre, 1 / its radius², and whether to draw lines
uniform vec3 sky;
varying vec4 lit;
varying vec2 place;
void main() {
    vec2 pixel = fwidth(place) + 1e-6;
    vec2 off = abs(fract(2.0 * place + 0.5) - 0.5) / (2.0 * pixel);
    vec2 line = max(1.0 - 0.8 * off, 0.0) * step(2e-5, pixel);
    vec2 away = place - haze.xy;
    float clear = max(1.0 - dot(away, away) * haze.z, 0.0);
    vec3 paint = lit.rgb * (1.0 - 0.13 * haze.w * clear * max(line.x, line.y));
    gl_FragColor = vec4(mix(sky, paint, clear * clear), lit.a);
}
"""

SHADOW = """#version 120
uniform sampler2D silhouette;
varying vec2 under_sun;
void main() {
    gl_FragColor = vec4(0.1, 0.14, 0.22, 0.26 * texture2D(silhouette, under_sun).a);
}
"""
