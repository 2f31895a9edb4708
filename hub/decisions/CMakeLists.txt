redtag_folder(hub_decisions USES hub_queries)
