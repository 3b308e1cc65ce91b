export * from "tavern-kit/helpers";
