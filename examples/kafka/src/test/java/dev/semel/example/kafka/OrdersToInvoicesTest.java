package dev.semel.example.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdersToInvoicesTest {
    @Test
    void eachOrderIsBilledOnce(@TempDir Path directory) throws Exception {
        assertThat(OrdersToInvoices.run(directory)).containsExactly("order-1", "order-2", "order-3");
    }
}
