// Prints, as JSON, the milliseconds that Chromium takes to open and use pages, for each round.
// Arguments: our page, the first release's, our page of a longer run, and speedscope's script.
import { pathToFileURL } from "node:url";
import { launch, SPEEDSCOPE } from "../../tests/browser/browsers.mjs";

const ROUNDS = 7;

/**
 * In the page: notes when it has drawn itself. speedscope's time ends before it draws.
 * @param {boolean} isSpeedscope
 */
function watchOpening(isSpeedscope) {
    const note = () => Object.assign(window, { opened: performance.now() });
    const observer = new MutationObserver(() => {
        if (
            !(isSpeedscope
                ? / - speedscope$/.test(document.title)
                : document.querySelector("#flame"))
        )
            return;
        observer.disconnect();
        if (isSpeedscope) note();
        else requestAnimationFrame(() => setTimeout(note));
    });
    observer.observe(document, { childList: true, subtree: true, characterData: true });
}

/** In the page: each action's time, from the start of a screen frame to that of the next. */
async function useGraph() {
    const frame = () => new Promise(requestAnimationFrame);
    const all = (/** @type {string} */ selector) =>
        /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);
    const labelled = (/** @type {string} */ selector, /** @type {string} */ text) =>
        all(selector).filter((each) => each.textContent?.trim() === text)[0];
    all("#flame")[0].scrollIntoView();
    // Both zoom into the first frame below the trunk, which ours opens three rows above.
    const [canvas] = all("#flame canvas");
    const boxes = all(".boxes div");
    const fork = boxes.find((box) => box.offsetWidth < 0.85 * boxes[0].offsetWidth);
    const { left, top } = (fork ?? canvas).getBoundingClientRect();
    const place = { bubbles: true, clientX: left + 5, clientY: top + (fork ? 5 : 3.5 * 19) };
    const [search] = all("#flame input[type=search]");
    const invert = labelled("#flame label, #flame button", "Invert");
    const heading = labelled("#functions th button", "Function");
    const type = (/** @type {string} */ text) => {
        search.value = text;
        search.dispatchEvent(new Event("input"));
    };
    const steps = {
        zooming: () => (fork ?? canvas).dispatchEvent(new MouseEvent("click", place)),
        reset: () => labelled("button", "Reset zoom").click(),
        searching: () => type("Pass"),
        cleared: () => type(""),
        inverting: () => invert.click(),
        scrolled: () => heading.scrollIntoView(),
        sorting: () => heading.click(),
    };
    const seen = () => location.hash + document.body.textContent;
    /** @type {Record<string, number>} */
    const times = {};
    for (const [name, step] of Object.entries(steps)) {
        await new Promise((resolve) => setTimeout(resolve, 100));
        await frame();
        const before = seen();
        await frame();
        const start = performance.now();
        step();
        await frame();
        times[name] = performance.now() - start;
        if (name !== "scrolled" && seen() === before) throw new Error(`${name} changed nothing`);
    }
    return times;
}

const [ours, first, longer, script] = process.argv.slice(2).map((path) => pathToFileURL(path));
const visits = {
    ours: ours.href,
    first: first.href,
    longer: longer.href,
    speedscope: `${SPEEDSCOPE}#localProfilePath=${script.pathname}`,
};
const browser = await launch("chromium");
const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
    /** @type {Record<string, object>} */
    const times = {};
    for (const [name, url] of Object.entries(visits)) {
        const page = await browser.newPage();
        await page.setViewport({ width: 1440, height: 900 });
        await page.evaluateOnNewDocument(watchOpening, name === "speedscope");
        await page.goto(url);
        const opening = await (
            await page.waitForFunction("window.opened", { polling: 100 })
        ).jsonValue();
        const isUsed = name === "ours" || name === "first";
        times[name] = { opening, ...(isUsed && (await page.evaluate(useGraph))) };
        await page.close();
    }
    rounds.push(times);
}
await browser.close();
console.log(JSON.stringify(rounds));
