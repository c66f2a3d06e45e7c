package web

func (s *Site) summaryRoutes() []route {
	return []route{
		{get, "/summaries", admin, s.summaries},
		{post, "/wordings/ask", admin, s.askWording},
		{get, "/wordings/new", admin, s.newWording},
		{post, "/wordings/preview", admin, s.previewWording},
		{post, "/wordings", admin, s.saveWording},
		{get, "/wordings/{id}", admin, s.editWording},
		{post, "/wordings/{id}", admin, s.saveWording},
		{post, "/wordings/{id}/approve", admin, s.approveWording},
		{post, "/wordings/{id}/reject", admin, s.rejectWording},

		{get, "/events/{id}/summary", admin, s.editSummary},
		{post, "/events/{id}/summary", admin, s.correctSummary},
		{post, "/events/{id}/summary/undo", admin, s.undoCorrection},
		{get, "/events/{id}/summarise", admin, s.confirmSummariseAgain},
		{post, "/events/{id}/summarise", admin, s.summariseAgain},

		{get, "/settings", admin, s.settings},
		{post, "/settings/model", admin, s.saveModel},
		{post, "/settings/model/test", admin, s.testModelSettings},
		{post, "/settings/retention", admin, s.saveRetention},
		{post, "/settings/alerts", admin, s.saveAlerts},
		{post, "/settings/alerts/test", admin, s.testAlerts},
	}
}
