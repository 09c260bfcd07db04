import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const BINARY = process.env.CATCHMENT_BINARY ?? join(import.meta.dirname, "../../target/debug/catchment");

/** The real binary, on a free port and a store of its own. */
export class Server {
  readonly url: string;
  /** What it printed as it started. */
  readonly printed: string;
  private readonly token: string;
  private readonly process: ChildProcess;
  private readonly data: string;

  private constructor(process: ChildProcess, data: string, printed: string) {
    [this.process, this.data, this.printed] = [process, data, printed];
    this.url = this.find(/is at (\S+)/);
    this.token = execFileSync(BINARY, ["admin", "token", "--data", data], { encoding: "utf8" }).trim();
  }

  static async start({ demo }: { demo: boolean }): Promise<Server> {
    const data = mkdtempSync(join(tmpdir(), "catchment-"));
    const args = ["serve", "--data", data, "--listen", "127.0.0.1:0", ...(demo ? ["--demo"] : [])];
    const process = spawn(BINARY, args, { stdio: ["ignore", "pipe", "inherit"] });
    let printed = "";
    for await (const line of createInterface({ input: process.stdout })) {
      printed += `${line}\n`;
      if (/as analyst|one-time link/.test(line)) return new Server(process, data, printed);
    }
    throw new Error(`the server stopped after printing: ${printed}`);
  }

  find(pattern: RegExp): string {
    const found = pattern.exec(this.printed);
    if (!found) throw new Error(`the server did not print ${pattern}: ${this.printed}`);
    return found[1];
  }

  password(user: string): string {
    return this.find(new RegExp(`as ${user} +with password (\\S+)`));
  }

  /** Calls the REST API as the admin. */
  async api(method: string, path: string, body?: unknown): Promise<unknown> {
    const headers = { authorization: `Bearer ${this.token}` };
    const reply = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  async emit(events: object[]): Promise<void> {
    const reply = (await this.api("POST", "/api/v1/lineage/batch", events)) as { status: string };
    if (reply.status !== "success") throw new Error(JSON.stringify(reply));
  }

  /** Runs the command line against this server. */
  cli(...args: string[]): string {
    const env = { ...process.env, CATCHMENT_URL: this.url, CATCHMENT_TOKEN: this.token };
    return execFileSync(BINARY, args, { env, encoding: "utf8" });
  }

  async stop(): Promise<void> {
    this.process.kill("SIGKILL");
    await once(this.process, "exit");
    rmSync(this.data, { recursive: true });
  }
}
