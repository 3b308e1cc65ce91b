export { AgentClient } from "tavern-kit/engine";
