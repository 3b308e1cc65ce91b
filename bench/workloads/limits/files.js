import { crc32, deflateSync } from "node:zlib";
import { readCard, readChatLog } from "tavern-kit/files";
import { MIB, nested, padded } from "./inputs.js";

const CARD = '{"name":"Ira","description":"…"}';
const LINE = '{"name":"Ira","is_user":false,"mes":"Who knocks?"}\n';

function reading(read, content) {
  const file = Buffer.from(content);
  return () => read(file);
}

function pngWith(compressedText) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.from("00000001000000010800000000", "hex")),
    chunk("zTXt", Buffer.concat([Buffer.from("chara\0\0"), deflateSync(compressedText)])),
    chunk("IDAT", deflateSync(Buffer.alloc(2))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

export const fileLimits = {
  "files: a card, bytes": [64 * MIB, (bytes) => reading(readCard, padded(CARD, bytes))],
  "files: a card, levels": [127, (levels) => reading(readCard, `{"name":"Ira","x":${nested(levels - 1)}}`)],
  "files: a PNG's chunk, bytes": [
    32 * MIB,
    (bytes) => reading(readCard, pngWith(btoa(padded(CARD, 24 * MIB)).padEnd(bytes, "\n"))),
  ],
  "files: a chat, bytes": [
    128 * MIB,
    (bytes) => {
      const line = padded(LINE.replace("?", "…"), 1024);
      return reading(readChatLog, line.repeat(bytes / 1024).padEnd(bytes, "\n"));
    },
  ],
  "files: a chat, lines": [1_000_000, (lines) => reading(readChatLog, LINE.repeat(lines))],
};
