package dev.semel.internal.record;

/** The kind of operation that made a record. Format version 1 stored transactional records as leased. */
public enum RecordKind {
    LEASED(0),
    STEPPED(1),
    TRANSACTIONAL(2),
    DURABLE(3);

    /** What the header stores. */
    final int number;

    RecordKind(int number) {
        this.number = number;
    }
}
