package dev.semel.jdbc.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.Verdict;
import dev.semel.internal.VendorErrors.Meaning;
import dev.semel.jdbc.Sandbox;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VendorErrorsTest {
    /** The store is on H2, and the handler's errors come from other databases. */
    @ParameterizedTest
    @CsvSource({
        "40P01, 0, deadlock detected, WAIT",
        "53300, 0, too many clients, WAIT",
        "57P01, 0, terminating connection, WAIT",
        "58030, 0, could not read block, WAIT",
        "55P03, 0, lock timeout, WAIT",
        "HY000, 1205, Lock wait timeout exceeded, WAIT",
        ", 5, [SQLITE_BUSY] The database file is locked, WAIT",
        "08006, 0, connection failure, WAIT",
        "57014, 0, canceling statement, FAILED",
        "HY000, 1364, Field has no default value, FAILED",
        ", 19, [SQLITE_CONSTRAINT_NOTNULL] A constraint failed, FAILED",
        "23505, 0, duplicate key, FAILED"
    })
    void anInboxWaitsForAnOutageOfAnyDatabase(String state, int code, String message, Verdict.Kind expected) {
        try (Sandbox sandbox = Sandbox.h2()) {
            Semel semel = sandbox.own(Semel.builder(sandbox.store()).build());
            Inbox<String> inbox = Inbox.builder(semel, "mail")
                    .handleLeased(operation -> operation.harmless(SQLException.class), (attempt, mail) -> {
                        throw new SQLException(message, state, code);
                    });

            assertThat(inbox.receive(List.of(Delivery.of("id", "mail"))))
                    .extracting(Verdict::kind)
                    .containsExactly(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "42501, permission denied, UNCLEAR",
        "42P01, relation does not exist, UNCLEAR",
        "42S02, Table does not exist, UNCLEAR",
        "S1000, General error, UNCLEAR",
        "90096, Not enough rights, UNCLEAR",
        ", [SQLITE_CONSTRAINT_FOREIGNKEY] A constraint failed, BAD_WRITE"
    })
    void aDialectKnowsWhichOfItsErrorsPointAtTheWork(String state, String message, Meaning expected) {
        assertThat(new DialectRegistry().meaningOf(new SQLException(message, state)))
                .contains(expected);
    }
}
