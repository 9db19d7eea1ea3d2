// Amounts over time, drawn as stacked columns.
/* exported Histogram */
"use strict";

/** It has a column for each pixel, and a layer for each colour. */
class Histogram {
    /**
     * @param {string[]} colours
     * @param {TimeRange} window
     * @param {number} columns
     */
    constructor(colours, window, columns) {
        this.colours = colours;
        this.from = window.from;
        this.columns = columns;
        this.secondsPerColumn = (window.to - window.from) / columns;
        this.layers = colours.map(() => new Float64Array(columns));
    }

    /**
     * Spreads an amount over a time.
     * @param {number} layer
     * @param {number} start
     * @param {number} length
     * @param {number} amount
     */
    add(layer, start, length, amount) {
        const left = (start - this.from) / this.secondsPerColumn;
        const right = left + length / this.secondsPerColumn;
        if (!amount || right <= left) return;
        for (let x = Math.max(0, Math.floor(left)); x < Math.min(right, this.columns); x++)
            this.layers[layer][x] +=
                (amount * (Math.min(right, x + 1) - Math.max(left, x))) / (right - left);
    }

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {number} height
     * @param {number} [full] The amount that fills a column; by default the largest.
     */
    paint(canvas, height, full) {
        const context = prepareCanvas(canvas, this.columns, height);
        const sums = new Float64Array(this.columns);
        const tops = this.layers.map((layer) => layer.map((amount, x) => (sums[x] += amount)));
        const scale = height / (full ?? Math.max(...sums));
        // The tallest first, each as runs of equal height.
        for (let layer = tops.length; layer--;) {
            const pixels = tops[layer].map((sum) =>
                Math.min(height, Math.ceil(sum * scale - 0.05)),
            );
            context.fillStyle = palette()(this.colours[layer]);
            for (let x = 0, end = 0; x < this.columns; x = end) {
                do end++;
                while (pixels[end] === pixels[x]);
                if (pixels[x] > 0) context.fillRect(x, height - pixels[x], end - x, pixels[x]);
            }
        }
    }
}
