package dev.semel.shop;

import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;

/** Semel needs no set-up here: its starter finds the data source, and {@code application.yml} names the paths. */
@SpringBootApplication
public class Shop {
    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @EventListener
    void printAddress(ApplicationReadyEvent ready) {
        String port = ready.getApplicationContext().getEnvironment().getProperty("local.server.port");
        LoggerFactory.getLogger(Shop.class).info("The shop is open at http://127.0.0.1:{}/", port);
    }
}
