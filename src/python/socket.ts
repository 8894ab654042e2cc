import type { Socket } from "node:net";
import { addonPart } from "../device/addon.js";
import { sharedArena } from "./arena.js";
import type { LinkName } from "./session.js";

/** native/python/python_socket.cc. */
export const nativeSocket = addonPart<{
  pair(): [number, number];
  sendDescriptor(socket: number, descriptor: number): void;
  peerUser(socket: number): number;
  close(socket: number): void;
  shutDown(socket: number): void;
}>("socket");

export function descriptorOf(socket: Socket): number {
  return (socket as unknown as { _handle: { fd: number } })._handle.fd;
}

/** Opens the talk with one newline, which on the shared-memory link carries the arena. */
export function greet(socket: Socket, link: LinkName): void {
  if (link === "embedded") socket.write("\n");
  else nativeSocket.sendDescriptor(descriptorOf(socket), sharedArena().descriptor);
}
