cushrink_component(report USES oracle)
