package dev.semel.spring;

import dev.semel.Codec;
import dev.semel.Step;
import java.io.IOException;
import java.security.Principal;
import java.time.Instant;
import java.util.Set;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** An application with no configuration at all, for a process that has only a few of Spring's jars. */
@EnableAutoConfiguration
class BareApplication {

    static class Mail {
        private static final Step.Outside<String> POST = Step.outside("post", Codec.string());

        @Bean
        static Step<String> postStep() {
            return POST;
        }

        @Idempotent(name = "post", key = "#key", durable = true, steps = "postStep")
        public String post(String key, Principal sender) {
            return CurrentCall.run(POST, attempt -> sender.getName());
        }

        @Idempotent(name = "mail", key = "#key")
        public Instant send(String key) {
            return Instant.now();
        }
    }

    static class Orders {
        @Autowired
        JdbcTemplate jdbc;

        @Transactional
        @Idempotent(name = "place", key = "#key")
        public Long place(String key, Set<String> items, boolean last) throws IOException {
            jdbc.execute("CREATE TABLE IF NOT EXISTS purchase (id text)");
            jdbc.update("INSERT INTO purchase VALUES (?)", key);
            if (last && Boolean.getBoolean("stall")) {
                System.out.println("stalled after the insert");
                return (long) System.in.read();
            }
            return ProcessHandle.current().pid();
        }
    }

    /** The order of such a set differs from one JVM to the next. */
    static Set<String> items() {
        return Set.of("tea", "milk", "sugar", "cups", "spoons", "lemon");
    }

    public static void main(String[] arguments) throws IOException {
        Class<?> bean = Boolean.getBoolean("stall") ? Orders.class : Mail.class;
        try (ConfigurableApplicationContext context =
                SpringApplication.run(new Class<?>[] {BareApplication.class, bean}, arguments)) {
            if (context.getBean(bean) instanceof Mail mail) {
                System.out.println("posted by " + mail.post("a", () -> "ann"));
                System.out.println("replayed: " + mail.send("a").equals(mail.send("a")));
            } else {
                context.getBean(Orders.class).place("committed", items(), false);
                context.getBean(Orders.class).place("killed", items(), true);
            }
        }
    }
}
