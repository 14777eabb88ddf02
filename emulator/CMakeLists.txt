cushrink_component(emulator USES fmt::fmt)
