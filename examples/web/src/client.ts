import { createTavernClient } from "tavern-kit";

export const client = createTavernClient({
  baseUrl: (import.meta.env.VITE_TAVERN_URL as string | undefined) ?? "http://localhost:3000",
});
