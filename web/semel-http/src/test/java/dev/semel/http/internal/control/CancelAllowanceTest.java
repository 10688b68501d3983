package dev.semel.http.internal.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CancelAllowanceTest {
    @Test
    void beyondTheReserveAKeyIsCancelledOnlyForEachSecondOrStoredResponse() {
        try (MemoryStore store = MemoryStore.create();
                Semel semel = Semel.builder(store).build()) {
            Operation<StoredResponse> operation =
                    StoredResponse.operation(semel, HttpRules.defaults()).build();
            operation.run(Call.of("done"), attempt -> StoredResponse.of(201, List.of(), new byte[0]));
            AtomicLong now = new AtomicLong();
            CancelAllowance allowance = new CancelAllowance(2, now::get);
            RecordAccess records = RecordAccess.blocking(operation).limitedBy(allowance);

            assertThat(cancel(records, "done", "a", "b", "c", "a", "done"))
                    .containsExactly("COMPLETED", "CANCELLED", "CANCELLED", "overloaded", "CANCELLED", "COMPLETED");
            allowance.addOne();
            assertThat(cancel(records, "c", "d")).containsExactly("CANCELLED", "overloaded");
            now.addAndGet(Duration.ofMillis(1500).toNanos());
            assertThat(cancel(records, "d", "e")).containsExactly("CANCELLED", "overloaded");
            now.addAndGet(Duration.ofDays(1).toNanos());
            assertThat(cancel(records, "e", "f", "g")).containsExactly("CANCELLED", "CANCELLED", "overloaded");
        }
    }

    private static List<String> cancel(RecordAccess records, String... keys) {
        return Stream.of(keys)
                .map(key -> records.cancel(Call.of(key))
                        .handle((status, failure) -> failure == null
                                ? status.toString()
                                : ((ProblemException) ProblemException.translate(failure))
                                        .problem()
                                        .code())
                        .toCompletableFuture()
                        .join())
                .toList();
    }
}
