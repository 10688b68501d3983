package dev.semel.gateway.internal.config;

/** Which requests share their keys. The name is part of a record's identity, so its form must never change. */
public sealed interface KeySpace {
    KeySpace SHARED = new Named("");

    String nameAt(String path);

    /** One key space for the whole route. */
    record Named(String name) implements KeySpace {
        @Override
        public String nameAt(String path) {
            return name;
        }

        @Override
        public String toString() {
            return name.isEmpty() ? "shared" : name;
        }
    }

    /** One key space for each path, so that two senders under one wildcard can use the same event ID. */
    record OfEachPath() implements KeySpace {
        @Override
        public String nameAt(String path) {
            return RequestPaths.canonical(path);
        }

        @Override
        public String toString() {
            return "one for each path";
        }
    }
}
