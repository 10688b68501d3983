package dev.semel.http.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A scripted server, and clients for which time passes only in their pauses, and at once. */
abstract class ClientFixture {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final ScriptedServer server = new ScriptedServer();
    final List<Duration> pauses = new ArrayList<>();

    /** Runs in each pause, so that a test can change the world between two tries. */
    Runnable duringPause = () -> {};

    private final TimeSource time = new TimeSource() {
        @Override
        public long nanoTime() {
            return paused().toNanos();
        }

        @Override
        public void sleep(Duration duration) {
            pauses.add(duration);
            duringPause.run();
        }
    };

    @AfterEach
    void stopServer() throws IOException {
        server.close();
    }

    RetryingClient.Builder builder() {
        return RetryingClient.builder(HTTP).tryTimeout(Duration.ofMinutes(1)).timeSource(time);
    }

    RetryingClient client() {
        return builder().build();
    }

    Duration paused() {
        return pauses.stream().reduce(Duration.ZERO, Duration::plus);
    }

    static Reply success(Result result) {
        assertThat(result).isInstanceOf(Result.Success.class);
        return ((Result.Success) result).reply();
    }

    static Result.Failure failure(Result result) {
        assertThat(result).isInstanceOf(Result.Failure.class);
        return (Result.Failure) result;
    }

    static Result.Unknown unknown(Result result) {
        assertThat(result).isInstanceOf(Result.Unknown.class);
        return (Result.Unknown) result;
    }
}
