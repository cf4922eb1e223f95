// The WebSocket frames between a runner and its clients.

/** This is far above any input or paste, and small enough that a message cannot exhaust the runner. */
export const MAX_MESSAGE_BYTES = 1024 * 1024
/** A frame of terminal output is the attempt's number in four bytes, then the bytes that the cell printed. */
const HEADER_BYTES = 4

export function encodeOutput(attempt: number, data: Uint8Array): Uint8Array {
  const frame = new Uint8Array(HEADER_BYTES + data.length)
  new DataView(frame.buffer).setUint32(0, attempt)
  frame.set(data, HEADER_BYTES)
  return frame
}

export function decodeOutput(frame: Uint8Array): { attempt: number; data: Uint8Array } {
  return { attempt: new DataView(frame.buffer, frame.byteOffset).getUint32(0), data: frame.subarray(HEADER_BYTES) }
}
