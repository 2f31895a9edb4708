redtag_folder(formats USES rules platform PRIVATE ext::csv)
redtag_embed(formats work_card ${PROJECT_SOURCE_DIR}/config/templates/work-card.json)
