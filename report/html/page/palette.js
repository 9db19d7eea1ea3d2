// What canvases need of the style sheet and the screen.
/* exported palette, prepareCanvas, watchWidth */
"use strict";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.addEventListener("change", () => address.draw());

/** A function from the name of a colour in the style sheet to its value in the present theme. */
const palette = remember(
    () => [address.get("theme"), darkScheme.matches],
    () => {
        const chosen = ["light", "dark"].find((theme) => theme === address.get("theme"));
        document.documentElement.className = chosen ?? (darkScheme.matches ? "dark" : "light");
        /** @type {Record<string, string>} */
        const known = {};
        return (/** @type {string} */ name) =>
            (known[name] ??= getComputedStyle(document.documentElement)
                .getPropertyValue(`--${name}`)
                .trim());
    },
);

/**
 * Clears it, and gives a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function prepareCanvas(canvas, width, height) {
    const size = [width, height].map((pixels) => Math.round(pixels * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) {
        [canvas.width, canvas.height] = size;
        canvas.style.height = `${height}px`;
    }
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    return context;
}

/**
 * A function that gives an element's width without a new layout. The page is drawn again when that
 * changes.
 * @param {HTMLElement} watched
 */
function watchWidth(watched) {
    let width = 0;
    new ResizeObserver(() => {
        if (watched.clientWidth === width) return;
        width = watched.clientWidth;
        requestAnimationFrame(() => address.draw());
    }).observe(watched);
    return () => (width ||= watched.clientWidth);
}
