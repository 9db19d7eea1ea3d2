// Reads the strings and columns that packing.c writes.
/* exported unpack */
"use strict";

class Tables {
    /** @type {Map<string, Float64Array>} */
    columns = new Map();

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        let at = 0;
        const next = () => {
            let value = 0;
            for (let scale = 1, byte = 128; byte >= 128; scale *= 128)
                value += ((byte = bytes[at++]) & 127) * scale;
            return value % 2 ? -(value + 1) / 2 : value / 2;
        };
        const size = next();
        const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
        this.strings = decoder.decode(bytes.subarray(at, (at += size))).split("\n");
        while (at < bytes.length) {
            const name = `${this.strings[next()]}.${this.strings[next()]}`;
            const column = new Float64Array(next());
            for (let i = 0; i < column.length; i++) {
                const byte = bytes[at];
                column[i] = byte < 128 ? (at++, (byte >> 1) ^ -(byte & 1)) : next();
            }
            this.columns.set(name, column);
        }
    }

    /**
     * Empty if the page has no such column.
     * @param {string} name As "table.column".
     */
    numbers(name) {
        return this.columns.get(name) ?? new Float64Array();
    }

    /** @param {string} name */
    texts(name) {
        return Array.from(this.numbers(name), (index) => this.strings[index]);
    }
}

/** @param {string} base64 */
async function unpack(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    const stream = new DecompressionStream("deflate");
    const writer = stream.writable.getWriter();
    const [plain] = await Promise.all([
        new Response(stream.readable).arrayBuffer(),
        writer.write(packed),
        writer.close(),
    ]);
    return new Tables(new Uint8Array(plain));
}
