package dev.semel.shop;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;

/** What a customer asks for, in the form or as JSON. */
public record Cart(
        @NotBlank(message = "Tell us your name.")
        @Pattern(regexp = "\\P{Cc}{0,60}", message = "A name is one line of up to 60 characters.")
        String customer,

        @NotNull(message = "Choose a coffee.") Product product,

        @Min(value = 1, message = "Take at least one bag.") @Max(value = 20, message = "Take at most 20 bags.")
        int quantity) {}
