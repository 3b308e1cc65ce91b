// The package gives its sources as its types, and those do not pass our checks.
export { decompress } from "lzma1";
