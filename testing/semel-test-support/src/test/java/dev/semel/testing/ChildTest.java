package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChildTest {
    static final class Echo {
        public static void main(String[] arguments) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("goodbye")));
            System.out.println("hello " + System.getProperty("name") + " " + String.join(" ", arguments));
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(System.out::println);
        }
    }

    static final class Parent {
        public static void main(String[] arguments) throws IOException {
            Child child = ChildJvm.of(Echo.class).start();
            child.awaitLine("hello");
            child.pause();
            System.out.println("child " + child.pid());
            System.in.read();
            Runtime.getRuntime().halt(1);
        }
    }

    @Test
    void aChildGetsItsOptionsArgumentsAndInputAndShutsDownOnSigterm() {
        try (Child child = ChildJvm.of(Echo.class).options("-Dname=Ada").start("and", "all")) {
            assertThat(child.awaitLine("hello")).isEqualTo("hello Ada and all");
            child.send("ping");
            child.awaitLine("ping");

            child.terminate();

            assertThat(child.awaitExit()).isEqualTo(143);
            assertThat(child.lines()).endsWith("goodbye");
        }
    }

    @Test
    void aKilledChildRunsNoShutdownHookAndAWaitOnItFailsWithItsOutput() {
        try (Child child = ChildJvm.of(Echo.class).start()) {
            child.awaitLine("hello");

            child.kill();

            assertThat(child.awaitExit()).isEqualTo(137);
            assertThatThrownBy(() -> child.awaitLine("goodbye")).hasMessageContainingAll("ended without", "hello");
        }
    }

    @Test
    void aPausedChildGoesOnWhenResumed() {
        try (Child child = ChildJvm.of(Echo.class).start()) {
            child.awaitLine("hello");
            child.pause();
            await().atMost(Duration.ofMinutes(1)).until(() -> state(child.pid()).startsWith("T"));
            child.send("ping");

            child.resume();

            assertThat(child.awaitLine("ping")).isEqualTo("ping");
        }
    }

    @Test
    void evenAPausedChildEndsWhenItsParentHalts() {
        try (Child parent = ChildJvm.of(Parent.class).start()) {
            long pid = Long.parseLong(parent.awaitLine("child ").substring("child ".length()));
            assertThat(state(pid)).isNotEmpty();

            parent.send("halt");

            await().atMost(Duration.ofMinutes(1)).until(() -> state(pid).matches("|Z.*"));
        }
    }

    private static String state(long pid) {
        try (Child ps = Child.start("ps", new ProcessBuilder("ps", "-o", "stat=", "-p", String.valueOf(pid)))) {
            ps.awaitExit();
            return String.join("", ps.lines()).strip();
        }
    }
}
