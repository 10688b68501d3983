package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.MemoryStore;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HarmlessTest {
    private final Semel semel = Semel.builder(MemoryStore.create()).build();
    private final Operation<String> pay = semel.operation("pay", Codec.string())
            .harmless(ConnectException.class)
            .harmlessWhen(thrown -> thrown instanceof IllegalStateException
                    && thrown.getMessage().equals("not sent"))
            .build();

    @AfterEach
    void close() {
        semel.close();
    }

    @Test
    void aHarmlessFailureCountsInsideWrappersThatOnlyCarryIt() {
        assertThat(after(new CompletionException(new UncheckedIOException(new ConnectException()))))
                .isEqualTo(State.ABSENT);
        assertThat(after(new UncheckedIOException(new SocketTimeoutException())))
                .isEqualTo(State.IN_DOUBT);
    }

    @Test
    void itDoesNotCountWhereTheWrapperMayMeanMore() {
        Exception lastOfTwoTries = new UncheckedIOException(new ConnectException());
        lastOfTwoTries.addSuppressed(new SocketTimeoutException());

        assertThat(after(lastOfTwoTries)).isEqualTo(State.IN_DOUBT);
        assertThat(after(new SQLException("The database is down", new ConnectException())))
                .isEqualTo(State.IN_DOUBT);
    }

    @Test
    void aPredicateDecidesAndOneThatThrowsLeavesDoubt() {
        assertThat(after(new IllegalStateException("not sent"))).isEqualTo(State.ABSENT);
        assertThat(after(new IllegalStateException("sent"))).isEqualTo(State.IN_DOUBT);
        assertThat(after(new IllegalStateException())).isEqualTo(State.IN_DOUBT);
    }

    private State after(Exception failure) {
        Call call = Call.of(UUID.randomUUID().toString());
        pay.tryRun(call, attempt -> {
            throw failure;
        });
        return pay.status(call).state();
    }
}
