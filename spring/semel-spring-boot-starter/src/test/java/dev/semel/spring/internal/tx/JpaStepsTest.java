package dev.semel.spring.internal.tx;

import dev.semel.testing.Server;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class JpaStepsTest {

    @Nested
    class OnH2 extends JpaStepRules {
        @BeforeAll
        static void start() {
            open(null);
        }
    }

    @Nested
    class OnPostgreSql extends JpaStepRules {
        @BeforeAll
        static void start() {
            open(Server.POSTGRESQL);
        }
    }

    @Nested
    class OnMySql extends JpaStepRules {
        @BeforeAll
        static void start() {
            open(Server.MYSQL);
        }
    }
}
