// Uses a page as a person would, and reads what is on the screen.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const ROW_PIXELS = 19;

export function answerOf(name) {
    return JSON.parse(readFileSync(`${name}.json`, "utf8"));
}

/** What the command says of the same run with these options. */
export function report(name, ...options) {
    const words = ["report", answerOf(name).run_id, "--json", ...options];
    return JSON.parse(execFileSync("hotprof", words, { encoding: "utf8", maxBuffer: Infinity }));
}

/** A figure of the page, in percent, seconds or ones; and half a unit of its last digit. */
function parse(text) {
    const [, digits, decimals, unit] =
        /([-+]?\d+(?:\.(\d+))?) ?(ms|µs|ns|[kMG]\b)?/.exec(text) ?? [];
    const scale = { ms: 1e-3, µs: 1e-6, ns: 1e-9, k: 1e3, M: 1e6, G: 1e9 }[unit] ?? 1;
    return { value: digits * scale, rounding: (0.5 * scale) / 10 ** (decimals?.length ?? 0) };
}

/** The JSON is rounded too: percentages to 0.01, and seconds to a microsecond. */
export function assertShows(text, expected, slack = text?.includes("%") ? 0.006 : 1e-6) {
    const { value, rounding } = parse(text);
    assert.ok(Math.abs(value - expected) <= rounding + slack, `"${text}" is not ${expected}`);
}

export class Reader {
    /** Errors in the page, and requests for anything but the page. */
    faults = [];

    constructor(page) {
        this.page = page;
        page.on("pageerror", (error) => this.faults.push(`${error}`));
        page.on("console", (line) => line.type() === "error" && this.faults.push(line.text()));
        page.on("request", (request) => {
            if (!/^data:|^about:|\.html(#|$)/.test(request.url())) this.faults.push(request.url());
        });
    }

    async open(name, view = "") {
        await this.visit(
            `${pathToFileURL(`${name}.html`)}?${++Reader.visits}.html${view && `#${view}`}`,
        );
    }

    // Tells visits apart, so that each loads the page anew.
    static visits = 0;

    async visit(url) {
        await this.page.goto(url);
        await this.settle();
    }

    async settle() {
        await this.page.evaluate(async () => {
            const frame = () => new Promise(requestAnimationFrame);
            while (!document.querySelector("main, .failure")) await frame();
            await frame();
            if (!document.querySelector("main")) throw new Error(document.body.innerText);
        });
    }

    /** Goes back in the history, and waits until the page has followed. */
    async back() {
        await this.page.evaluate(
            () =>
                new Promise((resolve) => {
                    addEventListener("popstate", () => resolve(), { once: true });
                    history.back();
                }),
        );
    }

    async view() {
        return new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1)));
    }

    text(selector = "body") {
        return this.page.evaluate((wanted) => document.querySelector(wanted).innerText, selector);
    }

    texts(selector) {
        return this.page.evaluate(
            (wanted) => [...document.querySelectorAll(wanted)].map((each) => each.textContent),
            selector,
        );
    }

    /** A table's rows, as objects by the titles of its columns. */
    rows(selector) {
        return this.page.evaluate(
            (wanted) =>
                [...document.querySelectorAll(`${wanted} tbody tr`)].map((row) =>
                    Object.fromEntries(
                        [...row.cells].map((cell) => [cell.dataset.title, cell.innerText]),
                    ),
                ),
            selector,
        );
    }

    /** Where the first element with this text at its start is, once it is in view. */
    box(selector, text = "") {
        return this.page.evaluate(
            (wanted, start) => {
                const found = [...document.querySelectorAll(wanted)].find((each) =>
                    each.textContent.startsWith(start),
                );
                found.scrollIntoView({ block: "center" });
                return found.getBoundingClientRect().toJSON();
            },
            selector,
            text,
        );
    }

    async click(selector, text) {
        const { x, y, width, height } = await this.box(selector, text);
        await this.page.mouse.click(Math.round(x + width / 2), Math.round(y + height / 2));
    }

    async press(...keys) {
        for (const key of keys) await this.page.keyboard.press(key);
    }

    /** Between two shares of an element's width. */
    async drag(selector, from, to) {
        const { x, y, width } = await this.box(selector);
        const { mouse } = this.page;
        await mouse.move(Math.round(x + from * width), Math.round(y + 5));
        await mouse.down();
        await mouse.move(Math.round(x + to * width), Math.round(y + 5));
        await mouse.up();
    }

    /** Points at the graph, at a share of its width, and gives what the page says is there. */
    async point(row, share) {
        const { x, y, width } = await this.box("#flame canvas");
        this.at = [Math.round(x + share * width), Math.round(y + (row + 0.5) * ROW_PIXELS)];
        await this.page.mouse.move(...this.at);
        return this.text("#tooltip");
    }

    async zoom(row, share) {
        await this.point(row, share);
        await this.page.mouse.click(...this.at);
    }

    /** For each pixel across a canvas at a height, the name of its colour among those given. */
    colours(selector, y, names) {
        return this.page.evaluate(
            (wanted, top, known) => {
                const canvas = document.querySelector(wanted);
                const { data } = canvas.getContext("2d").getImageData(0, top, canvas.width, 1);
                const style = getComputedStyle(document.documentElement);
                const values = known.map((name) =>
                    style
                        .getPropertyValue(`--${name}`)
                        .match(/\w\w/g)
                        .map((hex) => parseInt(hex, 16)),
                );
                return Array.from({ length: canvas.width }, (_, x) =>
                    data[4 * x + 3] > 200
                        ? (known[
                              values.findIndex((value) =>
                                  value.every((part, i) => Math.abs(part - data[4 * x + i]) <= 2),
                              )
                          ] ?? "")
                        : "",
                );
            },
            selector,
            y,
            names,
        );
    }

    /** The same for a row of the graph, above its labels. */
    rowColours(row, names) {
        return this.colours("#flame canvas", row * ROW_PIXELS + 2, names);
    }

    /** The text that reaches beyond the window, or beyond a box that does not scroll to it. */
    cutOff() {
        return this.page.evaluate(() => {
            const { clientWidth, scrollWidth } = document.documentElement;
            const cut = [...document.querySelectorAll("body :not(svg *, script)")].filter(
                (each) => {
                    const { left, right, width } = each.getBoundingClientRect();
                    const hides =
                        getComputedStyle(each).overflowX === "hidden" &&
                        each.scrollWidth > each.clientWidth + 1;
                    return width && each.textContent && (left < 0 || right > clientWidth || hides);
                },
            );
            return [
                ...(scrollWidth > clientWidth ? ["the page"] : []),
                ...cut.map((each) => each.textContent.slice(0, 60)),
            ];
        });
    }

    /** The text whose contrast with what is behind it is below WCAG's level AA. */
    faint() {
        return this.page.evaluate(() => {
            const parts = (colour) => [...colour.match(/[\d.]+/g).map(Number), 1];
            const behind = (each) => {
                if (!each) return [255, 255, 255];
                const [red, green, blue, alpha] = parts(getComputedStyle(each).backgroundColor);
                const below = alpha < 1 ? behind(each.parentElement) : [0, 0, 0];
                return [red, green, blue].map((part, i) => part * alpha + below[i] * (1 - alpha));
            };
            const luminance = (colour) =>
                [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
                    const part = colour[i] / 255;
                    return (
                        sum +
                        weight * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
                    );
                }, 0.05);
            return [...document.querySelectorAll("body :not(script, :disabled, svg *)")]
                .filter((each) => {
                    const hasText = [...each.childNodes].some((node) => node.nodeValue?.trim());
                    if (!hasText || !each.checkVisibility()) return false;
                    const ratio =
                        luminance(parts(getComputedStyle(each).color)) / luminance(behind(each));
                    return Math.max(ratio, 1 / ratio) < 4.5;
                })
                .map((each) => each.textContent.slice(0, 60));
        });
    }
}
