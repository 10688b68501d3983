package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Doubt;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.http.StoredResponse;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HangingResolverTest extends InEachContainer {

    @Test
    void otherRequestsGoOnWhileTheResolverHangsForManyRetries() {
        AtomicInteger asked = new AtomicInteger();
        Resolver<StoredResponse> hangs = inquiry -> {
            asked.incrementAndGet();
            release.await();
            return Resolution.unknown();
        };
        deploy(
                filter().defaults(Protection.leased().whenInDoubt(Doubt.ask(hangs, Duration.ZERO))),
                (request, response) ->
                        response.setStatus(request.getRequestURI().equals("/lost") ? 504 : 201));
        List<Sender> doubts = IntStream.range(0, 100)
                .mapToObj(n -> request("POST", "/lost").key("doubt-" + n))
                .toList();
        doubts.forEach(Sender::send);

        List<CompletableFuture<Reply>> retries =
                doubts.stream().map(Sender::sendAsync).toList();
        until(() ->
                asked.get() + retries.stream().filter(CompletableFuture::isDone).count() == doubts.size());

        assertThat(summaries(post("/pay"), post("/pay"))).containsExactly("201", "201 replayed");
        assertThat(retries.stream().filter(retry -> !retry.isDone()))
                .as("the retries that hold one of the container's threads")
                .hasSizeBetween(1, 64);
        release.countDown();
        assertThat(retries).map(retry -> retry.join().summary()).containsOnly("502 outcome-unknown");
    }
}
