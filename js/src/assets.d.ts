declare module "*.wasm" {
  /** Deflated, in base64. */
  const packed: string;
  export default packed;
}
