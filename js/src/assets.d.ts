declare module "*.wasm" {
  /** Compressed with LZMA, in base64. */
  const packed: string;
  export default packed;
}
