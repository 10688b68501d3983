package dev.semel.internal.record;

/**
 * How a piece of work ended, as stored: the kind's number, a rejection's name, then what the codec wrote.
 *
 * @param name the name under which a rejection was declared, or empty
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredOutcome(Kind kind, String name, byte[] bytes) {

    /** What the work ended with. */
    public enum Kind {
        VALUE(0),
        NULL(1),
        REJECTION(2),
        /** It ended, but what with could not be encoded or did not fit. */
        NOT_STORED(3);

        private final int number;

        Kind(int number) {
            this.number = number;
        }
    }

    /** An ending that needs no more than its kind. */
    public static StoredOutcome of(Kind kind) {
        return new StoredOutcome(kind, "", new byte[0]);
    }

    /**
     * Reads the stored form.
     *
     * @throws FormatException if it is damaged
     */
    public static StoredOutcome read(byte[] stored) {
        ByteReader in = new ByteReader(stored);
        int number = in.count();
        for (Kind kind : Kind.values()) {
            if (kind.number == number) {
                return new StoredOutcome(kind, kind == Kind.REJECTION ? in.text() : "", in.rest());
            }
        }
        throw FormatException.damaged();
    }

    /** Returns whether the stored form is that of a rejection. */
    public static boolean isRejection(byte[] stored) {
        return new ByteReader(stored).count() == Kind.REJECTION.number;
    }

    /** The stored form. */
    public byte[] write() {
        ByteWriter out = new ByteWriter().number(kind.number);
        return ByteWriter.concat((kind == Kind.REJECTION ? out.text(name) : out).toBytes(), bytes);
    }
}
