package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which timestamps an inbox admits. Each call of {@code inbox} stands for another node, or a restart. */
class InboxMemoryTest {
    private static final Duration LONG = Duration.ofDays(14);
    private static final Duration SHORT = Duration.ofMillis(20);

    private final Semel semel = Semel.builder(MemoryStore.create()).build();

    @AfterEach
    void close() {
        semel.close();
    }

    private Inbox<String> inbox(String group, Duration retention) {
        return Inbox.builder(semel, group).retention(retention).handleLeased((attempt, message) -> {});
    }

    private static Instant daysAgo(int days) {
        return Instant.now().minus(Duration.ofDays(days));
    }

    /** The group took a message of this age, and has forgotten it. */
    private void takeAndForget(String group, int days) throws InterruptedException {
        assertThat(inbox(group, SHORT).admits(daysAgo(days))).isTrue();
        Thread.sleep(2 * SHORT.toMillis());
    }

    @Test
    void anInboxThatHasForgottenNothingAdmitsAnyAge() {
        Inbox<String> first = inbox("billing", LONG);
        assertThat(first.admits(Instant.now())).isTrue();
        first.receive(List.of(Delivery.of("a", "a")));

        assertThat(inbox("billing", LONG).admits(daysAgo(400))).isTrue();
        assertThat(first.admits(Instant.EPOCH)).isTrue();
    }

    @Test
    void onceItMayHaveForgottenItAdmitsNothingOlderThanItsRetentionEvenIfThatWasRaised() throws Exception {
        takeAndForget("billing", 0);

        assertThat(inbox("billing", SHORT).admits(daysAgo(1))).isFalse();
        assertThat(inbox("billing", LONG).admits(daysAgo(15))).isFalse();
        assertThat(inbox("billing", LONG).admits(daysAgo(13))).isTrue();
        assertThat(inbox("shipping", LONG).admits(daysAgo(15))).isTrue();
    }

    @Test
    void anInboxThatHasAlwaysBeenBehindAdmitsWhatIsNewerThanAllThatItForgot() throws Exception {
        takeAndForget("billing", 100);
        Inbox<String> inbox = inbox("billing", LONG);

        assertThat(inbox.admits(daysAgo(115))).isFalse();
        assertThat(inbox.admits(daysAgo(100))).isTrue();
        assertThat(inbox.admits(daysAgo(50))).isTrue();
        assertThat(inbox("billing", LONG).admits(daysAgo(55))).isTrue();
        assertThat(inbox("billing", LONG).admits(daysAgo(100))).isFalse();
    }

    @Test
    void anInboxThatHasRecordsOfAnEarlierReleaseIsNotTakenForNew() {
        inbox("billing", LONG).receive(List.of(Delivery.of("a", "a")));

        assertThat(inbox("billing", LONG).admits(daysAgo(15))).isFalse();
        assertThat(inbox("shipping", LONG).admits(daysAgo(15))).isTrue();
    }
}
