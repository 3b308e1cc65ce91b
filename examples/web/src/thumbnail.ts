const SIDE = 96;

/** A small square of the picture, as a data URL. */
export async function thumbnail(picture: Blob): Promise<string> {
  const image = await createImageBitmap(picture);
  const side = Math.min(image.width, image.height);
  const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
  const context = canvas.getContext("2d")!;
  context.imageSmoothingQuality = "high";
  // Cards are tall, with the face near the top.
  context.drawImage(image, (image.width - side) / 2, 0, side, side, 0, 0, SIDE, SIDE);
  return canvas.toDataURL("image/jpeg", 0.85);
}
