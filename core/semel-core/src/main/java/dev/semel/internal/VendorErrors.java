package dev.semel.internal;

import java.sql.SQLException;
import java.util.Optional;

/** A service that knows each database's own error codes. {@code semel-jdbc} provides it. */
public interface VendorErrors {

    /** What an error says about its cause. If two databases read a code differently, the earlier constant wins. */
    enum Meaning {
        /** The database is failing or too busy. */
        OUTAGE,
        /** The database rejected what was written, for example because of a constraint. */
        BAD_WRITE,
        /** The error may be about Semel's own statements, as a missing table or right may be, or it gives no cause. */
        UNCLEAR
    }

    /** Returns the meaning of the error, if it has a code that is not standard and is known. */
    Optional<Meaning> meaningOf(SQLException e);
}
