package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.runtime.SystemScheduler;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BusyWorkersTest extends InEachContainer {

    @Test
    void aRequestNeedsNoneOfTheThreadsThatAsynchronousCallsShare() {
        deploy(filter(), (request, response) -> response.setStatus(201));
        CompletableFuture<Void> end = new CompletableFuture<>();
        try {
            for (int i = 0; i < 64; i++) {
                SystemScheduler.SHARED.workers().execute(end::join);
            }

            assertThat(summaries(post("/pay"), post("/pay"))).containsExactly("201", "201 replayed");
        } finally {
            end.complete(null);
        }
    }
}
