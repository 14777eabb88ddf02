cushrink_component(reducer/search USES oracle_interface passes)
cushrink_component(reducer/job USES reducer_search report)
cushrink_component(reducer/batch USES reducer_job)
